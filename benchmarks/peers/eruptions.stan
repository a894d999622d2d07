// The eruption model with each volcano's state and rate summed out, on sufficient statistics.
// The uncertain periods come first. With on_log_scale, the priors of the mean rate and of its
// coefficient of variation are uniform in their logarithms.
data {
  int<lower=1> K;
  vector[K] totals;
  vector[K] frequencies;
  real quiet;
  int<lower=1> J;
  vector[J] years;
  vector[J] period_eruptions;
  vector[J] most_recording;
  real known_exposure;
  int<lower=0, upper=1> on_log_scale;
  vector[2] rate_bounds;
  vector[2] cv_bounds;
}
transformed data {
  real erupted = sum(frequencies);
  real eruptions = dot_product(frequencies, totals);
}
parameters {
  real<lower=0, upper=1> share;
  real<lower=rate_bounds[1], upper=rate_bounds[2]> rate;
  real<lower=cv_bounds[1], upper=cv_bounds[2]> cv;
  vector<lower=0, upper=most_recording>[J] recording;
}
model {
  real shape = on_log_scale ? exp(-2 * cv) : inv_square(cv);
  real scale = (on_log_scale ? exp(rate) : rate) / shape;
  real spread = log1p((known_exposure + dot_product(years, recording)) * scale);
  target += dot_product(frequencies, lgamma(shape + totals)) + erupted * (log(share) - lgamma(shape));
  target += eruptions * log(scale) - (erupted * shape + eruptions) * spread;
  target += dot_product(period_eruptions, log(recording));
  target += quiet * log1p(share * expm1(-shape * spread));
}
