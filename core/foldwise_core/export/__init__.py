"""The exported folder: CSV tables, the summary, and the report as HTML, PDF and a workbook."""
