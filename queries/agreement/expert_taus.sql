-- Each reference's mean tau with the other references of its text. `named_tau` and `named_rho` leave out
-- anonymous orderers.
-- uses: expert_pairs
SELECT text, orderer, avg(tau) AS tau, avg(tau) FILTER (NOT anonymous) AS named_tau,
       avg(rho) FILTER (NOT anonymous) AS named_rho, text_id
FROM (SELECT text_id, text, unnest([a, b]) AS orderer, anonymous,
             tau::DECIMAL(28, 18) AS tau, rho::DECIMAL(28, 18) AS rho  -- decimals add up alike in any order
      FROM expert_pairs)
GROUP BY text_id, text, orderer
