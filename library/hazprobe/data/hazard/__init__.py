"""`HazardModel` and `Records`, and the counting of exceedances."""
