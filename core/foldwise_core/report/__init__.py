"""From results to the verdict, figures and exported files."""
