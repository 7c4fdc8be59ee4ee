"""The clinic's tables, and the connection to them."""
