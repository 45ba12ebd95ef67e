"""Model-written sentence patterns that teach the tagger how captions use names.

`{P}` is a place. `{N}` is a surname that is also a place, and `{F}` a first name.
"""

PLACE_PATTERNS = """
vi uma caravela em {P} hoje | achei essa em {P} | ontem em {P} tinha várias | aqui em {P} tá cheio
caravelas em {P}! | fim de tarde em {P} | férias em {P} com a família | de volta em {P}
manhã linda em {P}, mas cuidado | encontrada em {P} no domingo | lá em {P} tem muita | em {P}.
fui queimada em {P} semana passada | apareceram em {P} e região | primeiro dia em {P}
nas praias de {P} | na orla de {P} hoje | nas areias de {P} | o mar de {P} amanheceu assim
no litoral de {P} | na costa de {P} | nas águas de {P} | banhistas de {P}, atenção
os bombeiros de {P} alertam | a prefeitura de {P} informa | saudades de {P} | lembranças de {P}
piscinas naturais de {P} | na beira-mar de {P} | o canal de {P} estava cheio | belezas de {P}
{P} amanheceu cheia de caravelas | {P} hoje cedo | {P} está cheia delas | {P} tem dessas coisas
{P}, sua linda | {P}, janeiro de 2019 | {P} 2021 | {P} registra queimaduras por águas-vivas
{P} teve 40 casos | {P}: alerta de caravelas | bom dia, {P}! | alô {P}, cuidado no mar
chegaram a {P} com o vento | chegamos em {P} e olha isso | fomos pra {P} no feriado
viagem para {P} | caravelas invadem {P} | as caravelas chegaram em {P} | passeio por {P}
caminhando por {P} achei isso | perto de {P} | entre {P} e {P} | de {P} até {P} | mergulho em {P}
visitando {P} | curtindo {P} | conhecendo {P} | atenção, {P}! | caravela portuguesa - {P}
caravela, {P}, Brasil | registro feito em {P} por {F} {N} | {F} {N} encontrou em {P}
found in {P} today | at {P} beach | on the beach in {P}, Brazil | washed up in {P} | hoy en {P}
playa de {P} | passei o natal em {P} | réveillon em {P} | neste verão em {P} | surf em {P}
"""
# Only some names take the article, and with others it shows an ordinary word: "no Natal".
ARTICLE_PATTERNS = """
hoje n{A} tinha várias | caravela n{A} | aqui n{A} tá cheio | achei n{A} de manhã
nas areias d{A} | caminhada n{A} | o mar d{A} hoje | n{A}, ontem | fim de tarde n{A}.
"""
WITH_ARTICLE = """o Recife, o Rio de Janeiro, o Cassino, a Joaquina, os Ingleses, o Campeche,
o Leme, o Recreio, a Urca,
o Bessa, o Pina, o Calhau, a Pipa, a Ferrugem, o Gonzaga, o Arpoador, o Leblon,
a Ilha do Mel, a Ilha Grande, a Ilha Comprida, a Ponta Verde, o Rio Vermelho, a Litorânea, a Aruana,
os Carneiros, o Patacho, o Hermenegildo, a Raposa, a Penha, o Prado, o Conde, o Pará, o Brasil,
o Espírito Santo, o Nordeste, a Austrália, o Uruguai, a Espanha, a Flórida, os Açores, o Algarve,
a Madeira, o México, os Estados Unidos, a Ponta Negra, o Cabo Branco, a Barra Grande, o Muro Alto"""

OTHER_PATTERNS = """
foto de {F} {N} | foto: {F} {N} | por {F} {N} | registro de {F} {N} hoje | com {F} {N} na praia
segundo a bióloga {F} {N}, elas queimam | {F} {N} achou essa | obrigado, {F} {N}! | arte de {F} {N}
o professor {N} explica | dona {F} {N} | texto de {F} dos {N} | crédito: {F} {N} | by {F} {N}
disse o tenente {N} | a família {N} na praia | {F} de {N} fotografou | {F} {N}, nosso aluno
a {G} achou uma | com a {G} na praia | minha filha {G} | parabéns, {G}! | o susto da {G}
a pequena {G} quase pisou | eu e {G} | o {H} pisou nela | meu filho {H} | com o {H} no mar
feliz Natal a todos | o Natal chegou | nosso Natal foi na praia | antes do Natal | é Natal!
férias de Natal | semana do Natal | Natal em família | Natal na praia | presentinho de Natal
depois de Natal e réveillon | Natal é tempo de amor | surpresa de Natal | ótimo Natal
mais uma vitória | que vitória! | a vitória é nossa | gosto de vitória | Vitória da natureza
dia de vitória | o Vitória ganhou | jogo do Santos | o Santos perdeu | camisa do Santos
torcedor do Fortaleza | Santos x Palmeiras | o Fortaleza venceu | vai, Santos!
valei-me meus santos
o vinagre foi meu salvador | Jesus, o Salvador | o guarda-vidas salvador | um salvador apareceu
Deus é fortaleza | a fortaleza dela são os tentáculos | sinal de fortaleza | força e fortaleza
presa no recife | um recife cheio de vida | vivem em recife raso | peixes de recife | sobre o recife
os corais do recife | atrás do recife | o recife protege | perto do recife de corais
subindo a serra | descemos a serra | na serra faz frio | da serra ao mar | as torres de vigia
nas torres dos guarda-vidas | uma laguna rasa | na laguna | parece uma pipa | empinar pipa
uma raposa | cruz credo | os touros | os carneiros | fios grossos | que dia gostoso | mar gostoso
milagres acontecem | cheia de ferrugem | dor de cotovelo | queimou o cotovelo | no meu cotovelo
os navegantes portugueses | aviso aos navegantes | para os navegantes | nome dado por navegantes
você é meu porto seguro | em busca de porto seguro | boa viagem pra nós | tenham boa viagem
desejo boa viagem | boa viagem, amiga! | a areia branca | mar de areia branca | na areia branca
sem leme | hora do recreio | os ingleses chamam assim | navios ingleses | pedaço de madeira
feita em madeira | presa na rocha | no porto | um rio grande | soltando bombinhas
as bombinhas azuis
nos matinhos da duna | região litorânea | na faixa litorânea | em nome do Espírito Santo
dia de São Sebastião | festa de São Vicente | para quem não sabe | cuidado para não pisar
bom para todos | Para evitar queimaduras | ela para na areia | peru de Natal | meu sonho verde
na ponta da praia | no canto da praia | uma ponta negra | com a ponta verde | um muro alto
a regência do vento | que ela nos una | uma canoa quebrada | um cabo branco | o ronco do mar
a galera do Cassino Royale | em vão | em paz | em família | em casa | em alto mar | em Deus
"""
FIRST_NAMES = """Ana João Maria Pedro Lucas Júlia Carlos Fernanda Rafael Camila Bruno Larissa Thiago
Beatriz Marcos Paula Diego Renata Felipe Aline Roberto Letícia André Mariana Gustavo Patrícia"""
SURNAMES = """Santos Santos Santos Prado Torres Serra Conde Salvador Cruz Tavares Osório
Lucena Rocha
Alcântara Anchieta Penha Barreiros Gonzaga Bessa Pina Leme Noronha Natal Vitória Fortaleza Madeira
Porto Portugal França Holanda Maldonado Faro Carneiros Laguna Quintão Brasil Toledo Lima"""
WOMEN = "Vitória Vitória Olinda Penha Joaquina Ondina Antonina Nazaré Iracema Daniela Angra Pipa"
MEN = "Salvador Santos Osório Tavares Hermenegildo Orlando Gonzaga Noronha Torres Prado Anchieta"
