"""The posterior by quadrature: survey the space, cover its mass with tiles, refine until two levels agree.

1. `scales` maps each parameter to a coordinate in which the likelihood's ridges are nearly straight.
2. `scan` and `survey` find a few boxes that hold the mass.
3. `plan` and `tiles` put a transplanted Gauss-Legendre rule [HT08] on each box, and sum out each group's U.
4. `margins` integrates the polynomial through a parameter's nodes, for its distribution function.
5. `adaptive` repeats the last two steps, with more nodes and a deeper cut.

Where a group has several uncertain recordings, `summed` gives the weight of its U. Most of the time goes
to one logarithm and one exponential a node, which numpy already runs in compiled loops, so compiled code of
our own would gain little. A fit cannot be divided among workers, since each level needs every group's sum
before the next can be placed.
"""
