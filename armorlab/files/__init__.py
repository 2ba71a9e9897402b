"""Reading and saving users' files: spreadsheets, rosters and rule workbooks."""
