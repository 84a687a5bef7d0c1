"""Seeded Rebalance requests that cover every strategy and every rule of a mandate and an account."""

from random import Random

import pandas as pd

from ballast.v1.mandate_pb2 import Mandate
from ballast.v1.rebalance_pb2 import (
    OUTSIDE_HOLDINGS_KEEP,
    OUTSIDE_HOLDINGS_SELL,
    Account,
    Beliefs,
    Goal,
    RebalanceRequest,
)

# Each classical strategy, with the settings that change its method.
CLASSICAL = {
    "equal-weight": [],
    "inverse-volatility": [],
    "min-variance": ["shorts=true", "risk_aversion=2"],
    "equal-risk": ["risk_aversion=20"],
    "max-diversification": [],
    "hrp": [],
    "min-cvar": ["confidence=0.9"],
    "mean-variance": ["returns=historical", "returns=equilibrium", "target_volatility=0.2", "target_return=0.06"],
    "max-sharpe": ["returns=historical", "returns=equilibrium"],
}
TEN_ASSET_POLICIES = ("nsrdmm-paper", "ddpg", "sac", "reinforce", "actor-critic")
LEARNED = ("nsrdmm", *TEN_ASSET_POLICIES, "dqn", "q-learning", "emv")
STRATEGIES = (*CLASSICAL, *LEARNED)
ESTIMATORS = ("two-speed", "ewma", "sample", "ledoit-wolf", "ledoit-wolf-identity")


def random_weights(draw: Random, assets: list[str]) -> dict[str, float]:
    sizes = [draw.uniform(0.3, 1.7) for _ in assets]
    return {asset: size / sum(sizes) for asset, size in zip(assets, sizes, strict=True)}


def add_weight_limits(draw: Random, mandate: Mandate, assets: list[str]) -> None:
    equal = 1 / len(assets)
    if draw.random() < 0.5:
        mandate.max_weight = min(1, equal * draw.uniform(1.2, 3))
    if draw.random() < 0.2:
        mandate.min_weight = -equal * draw.uniform(0.5, 2)
        mandate.max_gross = draw.uniform(1.1, 1.8)
    elif draw.random() < 0.2:
        mandate.min_weight = equal * draw.uniform(0.1, 0.6)
    if draw.random() < 0.25:
        mandate.assets.add(asset=assets[0], min_weight=equal / 2, max_weight=equal, cost_bps=draw.uniform(0, 60))
    if draw.random() < 0.35:
        members = assets[::2]
        share = equal * len(members)
        mandate.groups.add(name="half", assets=members, min_weight=0.7 * share, max_weight=draw.uniform(0.8, 1) * share)
    if draw.random() < 0.15:
        mandate.groups.add(name="pair", assets=assets[:1], relative_to=assets[-1:], max_weight=0.01)
    if draw.random() < 0.2:
        mandate.min_cash = draw.uniform(0.01, 0.1)
    elif draw.random() < 0.15:
        mandate.min_net, mandate.max_net = draw.uniform(0.2, 0.9), draw.choice((1, 1.2))


def random_mandate(draw: Random, assets: list[str], invested: bool) -> Mandate:
    """Most can be met. Those that cannot be are wanted too, since their refusals are compared."""
    mandate = Mandate()
    add_weight_limits(draw, mandate, assets)
    if draw.random() < 0.2:
        mandate.max_volatility = draw.uniform(0.08, 0.25)
        mandate.min_net = draw.choice((0.2, 0.8))
    if draw.random() < 0.2:
        mandate.benchmark.update(random_weights(draw, assets))
        mandate.max_tracking_error = draw.uniform(0.01, 0.06)
    if draw.random() < 0.6:
        mandate.cost_bps = draw.uniform(1, 40)
    if invested:
        if draw.random() < 0.3:
            mandate.max_traded = draw.uniform(0.1, 0.7)
        if draw.random() < 0.25:
            mandate.no_trade_band = draw.uniform(0.05, 0.3) / len(assets)
        for restricted in (mandate.frozen, mandate.do_not_buy, mandate.do_not_sell):
            if draw.random() < 0.12:
                restricted.append(draw.choice(assets))
    return mandate


def random_account(draw: Random, assets: list[str], closes: dict[str, float], invested: bool) -> Account:
    value = len(assets) * 10 ** draw.uniform(3.5, 6)
    account = Account(cash=round(value * (draw.uniform(0, 0.05) if invested else 1), 2))
    if invested:
        for asset, weight in random_weights(draw, assets).items():
            account.holdings.add(asset=asset, shares=round(weight * value / closes[asset]))
        outside = sorted(closes.keys() - set(assets))
        if outside and draw.random() < 0.15:
            account.holdings.add(asset=draw.choice(outside), shares=5)
            account.outside_holdings = draw.choice((OUTSIDE_HOLDINGS_KEEP, OUTSIDE_HOLDINGS_SELL))
        if draw.random() < 0.15:
            account.open_orders.add(asset=assets[-1], shares=3)
    if draw.random() < 0.3:
        account.quotes.update({asset: round(closes[asset] * draw.uniform(0.99, 1.01), 2) for asset in assets})
    if draw.random() < 0.5:
        account.lot_shares = draw.choice((0, 0, 10, 100))
    if draw.random() < 0.15:
        account.asset_lot_shares[assets[0]] = 25
    if draw.random() < 0.25:
        account.min_trade_value = round(0.05 * value / len(assets))
    if draw.random() < 0.25:
        account.cash_buffer = round(value * draw.uniform(0.001, 0.03))
    if draw.random() < 0.25:
        account.deposit = round(value * draw.uniform(-0.1, 0.2))
    return account


def random_beliefs(draw: Random, assets: list[str]) -> Beliefs:
    beliefs = Beliefs(annual_cash_rate=draw.choice((0, 0.02)))
    if draw.random() < 0.4:
        beliefs.expected_returns.update({asset: draw.uniform(0, 0.12) for asset in assets})
    if draw.random() < 0.5:
        beliefs.views.add(weights={assets[0]: 1, assets[-1]: -1}, annual_return=0.03, confidence=draw.uniform(0.2, 1))
    return beliefs


def add_covariance(draw: Random, beliefs: Beliefs, assets: list[str]) -> None:
    """One common factor and a risk of each asset's own, which makes the matrix positive definite."""
    loadings = [draw.uniform(0.05, 0.2) for _ in assets]
    beliefs.covariance_assets.extend(assets)
    for i, row in enumerate(loadings):
        beliefs.covariance.extend(row * column + 0.02 * (i == j) for j, column in enumerate(loadings))


def random_strategy(draw: Random, name: str, daily: bool) -> str:
    variants = ["tilt=0", "speed=1"] if name == "nsrdmm" else CLASSICAL.get(name, [])
    settings = [draw.choice(variants)] if variants and draw.random() < 0.6 else []
    if draw.random() < 0.35:
        settings.append("risk=" + draw.choice((*ESTIMATORS, "nsrdmm") if daily else ESTIMATORS))
    return f"{name}:{','.join(settings)}" if settings else name


def random_request(seed: int, daily: list[pd.DataFrame], monthly: pd.DataFrame) -> RebalanceRequest:
    """A preview on one of the markets, after 2016-03. Consecutive seeds take the strategies in turn."""
    draw = Random(seed)
    name = STRATEGIES[seed % len(STRATEGIES)]
    prices = monthly if name in CLASSICAL and draw.random() < 0.1 else draw.choice(daily)
    as_of = draw.choice(list(prices.loc["2016-04-01":].index))
    closes = prices.loc[as_of].dropna().to_dict()
    size = 10 if name in TEN_ASSET_POLICIES else draw.choice((2, 3, 5, 10, 10, 20, 35, 60, 120))
    assets = draw.sample(sorted(closes), min(size, len(closes)))
    invested = draw.random() < 0.75
    request = RebalanceRequest(
        assets=assets,
        as_of=as_of,
        strategy=random_strategy(draw, name, prices is not monthly),
        mandate=random_mandate(draw, assets, invested),
        preview=True,
    )
    if draw.random() < 0.7:
        request.account.CopyFrom(random_account(draw, assets, closes, invested))
    elif invested:
        request.held_weights.update(random_weights(draw, assets))
    if name in ("mean-variance", "max-sharpe") and draw.random() < 0.6:
        request.beliefs.CopyFrom(random_beliefs(draw, assets))
    if name in CLASSICAL and "risk=" not in request.strategy and draw.random() < 0.1:
        add_covariance(draw, request.beliefs, assets)
    if name == "equal-risk" and draw.random() < 0.4:
        request.mandate.risk_budgets.update(random_weights(draw, assets))
    if name == "emv" and draw.random() < 0.7:
        request.goal.CopyFrom(Goal(horizon_months=draw.randint(12, 60), annual_target_return=draw.uniform(0.03, 0.12)))
        if not request.HasField("account"):
            request.goal.start_date = (pd.Timestamp(as_of) - pd.DateOffset(months=6)).strftime("%F")
            request.goal.start_wealth, request.goal.wealth = 100, draw.uniform(85, 115)
    if draw.random() < 0.05:
        request.fallback_strategy = "equal-weight"
    return request
