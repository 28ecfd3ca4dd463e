"""The reader of users' tables. `reader.read_table` takes these steps:

1. Bytes become a `grid` of cells: `files`, with `delimited`, `workbooks` and `typed_formats`.
2. The rows of data become columns: `layout`, with `profile`, `header` and `summaries`.
3. Cells become numbers or labels: `values`, with `numbers`, `dates` and `missing`.
4. Each column gets a role: `roles`, with `target` and `identifiers`.
5. The features are checked for `leaks`.

Its decisions are kept in a `schema`, with `features`, by which a new file is read.
"""
