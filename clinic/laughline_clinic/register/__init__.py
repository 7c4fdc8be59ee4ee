"""Who the patients are, and whose each row is."""
