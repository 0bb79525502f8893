"""Prove the checks: wrong solutions must fail them, and right ones must pass."""
