"""The AdamW exercise. Everything that knows about AdamW is here."""
