"""Judge what a child observed, and record the result. Nothing here runs learner code."""
