from .errors import ArmorError as ArmorError
from .kit import Kit as Kit
from .loading import load as load
from .loading import systems as systems
from .ruleset import Ruleset as Ruleset
from .saving import write_table as write_table

__version__: str
from .combat import break_even as break_even
from .combat import damage_odds as damage_odds
from .combat import odds as odds
from .combat import survival as survival
from .optimizer.asking import frontier as frontier
from .optimizer.asking import optimize as optimize
from .optimizer.asking import swaps as swaps
from .optimizer.asking import upgrades as upgrades
from .conversion.converting import Conversion as Conversion
from .conversion.converting import convert as convert
from .conversion.surveys import conversion_table as conversion_table
from .conversion.surveys import disagreements as disagreements
from .conversion.surveys import round_trips as round_trips
