"""One model of dated eruptions of all sizes. docs/methods-activity.md has its assumptions and checks.

Volcano i has three lasting traits: its activity u, its explosivity e, and how well it has been studied, q.
Its true rates a year are

    small eruptions, of VEI 3 or less    λ_i(t) = exp(u_i + w_i(t))
    large ones, of VEI k = 4, ..., 8     λ_ik   = exp(m_tk + b_k u_i + c_k e_i) · v_ik

where w is a Markov chain that drifts, and v a Gamma of mean 1. The traits and w are summed out on nodes,
and v in closed form, so only the parameters that all volcanoes share are sampled.

Shapes are written with V volcanoes, R distinct records, T types, C cells of one type and region, J periods,
S steps of the chain, W levels of w, K classes, and U, E and Q nodes of the three traits.
"""
