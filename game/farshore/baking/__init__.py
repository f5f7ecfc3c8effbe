"""A world into impostors: the jobs, the overflight, and how jobs are run."""
