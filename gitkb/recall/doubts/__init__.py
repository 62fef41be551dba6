"""Works out the reasons to trust a lesson less, and what replaces it."""
