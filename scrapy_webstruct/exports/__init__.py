"""What users get: tables, workbooks, vCards and feeds. Private."""
