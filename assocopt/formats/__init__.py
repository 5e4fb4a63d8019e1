"""Problems, solutions and tables in files."""
