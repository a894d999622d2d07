"""The one reader under every table: CSV, TSV, xlsx, xls, ods, SpreadsheetML, GeoJSON and data frames.

`search` finds a `Table` by its header, and `rows` turns it into the `Rows` of which data objects are made.
Rows are indexed from 0, without title, empty and Total rows; locations give the file's own row numbers.
`options` applies the request's `tables`, and `accounting` sees that no column that matters is passed over.
"""
