"""Run untrusted code in a confined child process, and get plain data back."""
