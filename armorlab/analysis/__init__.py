"""Questions asked of kits and rules: values in, DataFrames out."""
