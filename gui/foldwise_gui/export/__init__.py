"""Charts and pages as PNG, SVG and PDF."""
