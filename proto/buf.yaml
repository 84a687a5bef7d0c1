version: v2
lint:
  use: [STANDARD]
  # Calls return the resource itself, as Google's API guidelines advise.
  except: [RPC_REQUEST_RESPONSE_UNIQUE, RPC_RESPONSE_STANDARD_NAME]
  ignore: [google, grpc]
breaking:
  use: [FILE]
  # A backtest's ratios have gained presence, so that a missing one is not 0. The wire format is the same.
  ignore_only:
    FIELD_SAME_CARDINALITY: [ballast/v1/backtest.proto]
