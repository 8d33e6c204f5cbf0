"""What every HTTP request and every link from outside has in common."""
