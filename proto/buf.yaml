version: v2
lint:
  use: [STANDARD]
  # Calls return the resource itself, as Google's API guidelines advise.
  except: [RPC_REQUEST_RESPONSE_UNIQUE, RPC_RESPONSE_STANDARD_NAME]
  ignore: [google, grpc]
