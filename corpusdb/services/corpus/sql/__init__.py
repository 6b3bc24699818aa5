"""`sql` and `query`: a user's own SQL, and the named queries."""
