"""Files, pictures and pages from finished results."""
