"""Where does it fail? Groups, periods, weak segments and doubtful labels."""
