-- Dollars and time on one scale: ten minutes weigh as a dollar, and no one wait weighs more.
(coalesce(cost, 0) + min(coalesce(ms, 0), 600000) / 600000.0)
