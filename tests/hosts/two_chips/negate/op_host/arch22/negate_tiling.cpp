#error This is not for the 950.
