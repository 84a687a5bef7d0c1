"""import_prices.py FILE DATABASE: the seconds that pandas takes to read a wide price file and copy it into a table
like Ballast's, of packed series; and then into the usual kind, with a row for each price."""

import sys
import time

import pandas as pd
import psycopg

COLUMNS = (
    "revision, series_id, name, kind, frequency, currency, price_only, alerts, scale, scale_until, days, "
    "adjusted_closes, closes"
)


def main() -> None:
    with psycopg.connect(sys.argv[2]) as connection:
        connection.execute("CREATE TABLE peer (LIKE price_changes INCLUDING ALL)")
        connection.commit()
        start = time.perf_counter()
        prices = pd.read_csv(sys.argv[1], index_col=0, parse_dates=True)
        days = prices.index.to_numpy("datetime64[D]").astype("<i4")
        with connection.cursor().copy(f"COPY peer ({COLUMNS}) FROM STDIN") as copy:
            for number, (name, column) in enumerate(prices.items()):
                quoted = column.notna().to_numpy()
                rows = (days[quoted].tobytes(), column.to_numpy()[quoted].tobytes(), b"")
                copy.write_row((1, number, name, "asset", "daily", "", False, b"", 1, "1970-01-01", *rows))
        connection.commit()
        print(time.perf_counter() - start)
        connection.execute("CREATE TABLE peer_rows (date date, asset text, close float8, PRIMARY KEY (asset, date))")
        start = time.perf_counter()
        with connection.cursor().copy("COPY peer_rows FROM STDIN (FORMAT csv)") as copy:
            copy.write(pd.read_csv(sys.argv[1], index_col=0).stack().dropna().to_csv(header=False))
        connection.commit()
        print(time.perf_counter() - start)


main()
