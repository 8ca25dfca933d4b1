"""RLS (Gong et al. 2019). Equation numbers are that paper's."""
