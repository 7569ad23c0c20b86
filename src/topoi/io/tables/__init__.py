"""Files with a row for each document: CSV, workbooks, Parquet, and the data files of Stata, SPSS and SAS."""
