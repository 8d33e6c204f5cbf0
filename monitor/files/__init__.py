"""Reading the tables and lines that people keep in files, and writing files safely."""
