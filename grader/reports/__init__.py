"""Render result records. Nothing here looks at a submission."""
