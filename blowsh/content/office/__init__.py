"""Word files, spreadsheets and CSV as Documents."""
