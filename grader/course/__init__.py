"""Running a course: whole classes, gradebooks, workspaces and hosted graders."""
