"""Whether a column's heading shows that its cells name people."""

import re
import unicodedata
from functools import lru_cache

from physalia_etl.sources.personal import names_people
from physalia_etl.tabular.cells import fold

# Words that mean a person at the head of a column, though not as a key of a source's JSON.
_PERSON_WORD = re.compile(
    r"(colet|colect|observad|pesquisad|colaborad|morad|pescad|anotad|revis|identificad|determinad"
    r"|avaliad|coordenad|entrevistad|amostrad|relat|monit|supervis|notificad|operad|digitad)or(a|es|as)?"
    r"|(informante|remetente|declarante|denunciante|solicitante|participante|paciente|banhista"
    r"|estudante|bolsista|agente|testemunha|vitima|pessoa|equipe|contato|celular|sobrenome|apelido"
    r"|endereco|(voluntari|tecnic|alun|biolog|bombeir|estagiari|fotograf)o|voluntaria|aluna|credito"
    r"|socorrista|guardavida|salvavida|collector|informant|reporter|recorder|sender|photographer"
    r"|volunteer|researcher|lifeguard|witness|victim|patient|annotator|reviewer|surveyor|team"
    r"|contact|surname|telephone|mobile|credit|rightsholder|telefone|email)s?"
    r"|responsave(l|is)|quem|who|cpf|rg|tel|fone|cel|whats(app)?|zap|instagram|insta|people"
    r"|mail|chama|nascimento|birth|address|assinatura|signature"
)
_BY = frozenset({"by", "por"})
_YOUR = frozenset({"seu", "teu", "your"})
_NAME = frozenset({"nome", "nomes", "name", "names"})
# The name of one of these is no person's.
_THING = re.compile(
    r"cientific|scientific|popular|comum|common|vulgar|vernacular|especie|species|taxon|praia|beach"
    r"|loc(?:al|at|name|$)|lugar|place|site|cidade|city|municip|estado|state|pais|country|arquivo"
    r"|file|foto|photo|image|projeto|project|dataset|posto|ponto|station|estacao"
    r"|geoloc|usage|according|published|generic|level|organism|accepted|verbatim"
)


@lru_cache(maxsize=4096)
def names_a_person(heading: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", heading))
    words = [fold(word) for word in re.findall(r"[^\W\d_]+", spaced)]
    if names_people(heading) or any(map(_PERSON_WORD.fullmatch, (*words, fold(heading)))):
        return True
    if _NAME.intersection(words):
        return not _YOUR.isdisjoint(words) or not any(map(_THING.match, words))
    return len(words) > 1 and words[-1] in _BY
