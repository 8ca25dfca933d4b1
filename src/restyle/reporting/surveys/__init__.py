"""Human evaluation: sheets for raters, and tables from their answers. It imports no torch."""
