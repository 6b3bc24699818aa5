"""What goes out on a page for a person, and the file of answers that comes back."""
