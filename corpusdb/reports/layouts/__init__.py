"""A document for each kind of finding. Each result class in `api/` names its layout."""
