"""Charts and pages to PNG, SVG and PDF."""
