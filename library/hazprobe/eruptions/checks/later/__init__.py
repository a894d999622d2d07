"""The predictive distribution of the eruptions that a later window records, far into its tails.

`prediction` follows the posterior into its tails, `nodes` adds nodes where their laws would not blend, and
`cells` merges those that nearly agree. `mixture` sums their generating functions, and `inversion` turns the
sum into the two tails.
"""
