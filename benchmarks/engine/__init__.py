"""Planning jobs, running them in workers, and storing what they make."""
