"""What two or more methods build on."""
