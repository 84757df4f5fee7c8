"""Questions that take several rows to answer: comparing, ablating and reproducing."""
