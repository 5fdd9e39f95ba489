"""Icons, help text and the report template."""
