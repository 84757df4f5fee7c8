"""What people read: the leaderboard, the terminal, the HTML report and the site."""
