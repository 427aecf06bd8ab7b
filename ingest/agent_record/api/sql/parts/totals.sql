sum(input_tokens) as input_tokens, sum(cache_read_tokens) as cache_read_tokens,
  sum(cache_write_tokens) as cache_write_tokens, sum(output_tokens) as output_tokens,
  max(output_is_floor) as output_is_floor, round(sum(cost), 4) as cost,
  max(cost_is_floor) as cost_is_floor
