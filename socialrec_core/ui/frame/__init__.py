"""What surrounds every page: the navigation and the dataset picker."""
