# The one list of public names. Editors read it, and `pacrl._lazy` imports each name on first use.
from . import (
    agents as agents,
    bounds as bounds,
    claims as claims,
    display as display,
    formal as formal,
    gallery as gallery,
    proof as proof,
    theory as theory,
)
from .agents.delayed_q import DelayedQ as DelayedQ
from .agents.epsilon_greedy import EpsilonGreedyQ as EpsilonGreedyQ
from .agents.mormax import MoRmax as MoRmax
from .agents.posterior_sampling import PosteriorSampling as PosteriorSampling
from .agents.protocol import (
    Agent as Agent,
    Guarantee as Guarantee,
    Learner as Learner,
    PhasedLearner as PhasedLearner,
    Problem as Problem,
    compiled as compiled,
)
from .agents.r_max import RMax as RMax
from .agents.ubev import UBEV as UBEV
from .agents.ucb_bernstein import UCBBernsteinQ as UCBBernsteinQ
from .agents.ucb_hoeffding import UCBHoeffdingQ as UCBHoeffdingQ
from .agents.ucb_q import UCBQ as UCBQ
from .agents.ucbvi import UCBVI as UCBVI
from .agents.ucbvi_bernstein import UCBVIBernstein as UCBVIBernstein
from .agents.ucfh import UCFH as UCFH
from .agents.ucrl2 import UCRL2 as UCRL2
from .certificates.agent_run import AgentRun as AgentRun
from .certificates.certifying import certify as certify
from .certificates.learning import SimulatorError as SimulatorError, learn as learn
from .certificates.needs import Need as Need
from .certificates.result import (
    Certificate as Certificate,
    Transition as Transition,
    load_certificate as load_certificate,
)
from .experiment.checker.conformance import AgentReport as AgentReport, check_agent as check_agent
from .experiment.phased.categories import Categories as Categories, categories as categories
from .experiment.phased.phase_table import Phase as Phase, PhaseTable as PhaseTable
from .experiment.result import History as History, Result as Result, Snapshot as Snapshot
from .experiment.runner import Interrupted as Interrupted, load_run as load_run, resume as resume, run as run
from .experiment.stepwise.definition_one import (
    DefinitionOne as DefinitionOne,
    LossEstimate as LossEstimate,
    learner_loss as learner_loss,
)
from .mdp.average_reward import (
    AverageSolution as AverageSolution,
    diameter as diameter,
    solve_average as solve_average,
)
from .mdp.evaluation import (
    Evaluation as Evaluation,
    ReturnVariance as ReturnVariance,
    evaluate as evaluate,
    occupancy as occupancy,
    return_variance as return_variance,
)
from .mdp.files import load as load, save as save
from .mdp.gym import from_gymnasium as from_gymnasium, to_gymnasium as to_gymnasium
from .mdp.models import MDP as MDP, DiscountedMDP as DiscountedMDP, EpisodicMDP as EpisodicMDP
from .mdp.planning import Solution as Solution, solve as solve
from .mdp.reduction import to_discounted as to_discounted
from .mdp.rescaling import Rescaling as Rescaling, rescale_rewards as rescale_rewards
from .sweeps.running import read_sweep as read_sweep, sweep as sweep
from .sweeps.sweep_table import Sweep as Sweep
from .theory.bound_type import Bound as Bound, Finding as Finding

__version__: str
