"""In what order waiting jobs are served, and how."""
