"""Reads a template, and works out its values for given parameters as CloudFormation would."""

import re
from functools import cache
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
STACK = "pin-identity"
_ACCOUNT = "us-east-1:000000000000"

# The parameters that have no default, and the one that the default KafkaAuth needs.
REQUIRED = {
    "SubnetIds": "subnet-0000000a,subnet-0000000b",
    "SecurityGroupId": "sg-0000000a",
    "DatabaseHost": "database.example.com",
    "DatabaseOwnerSecretArn": f"arn:aws:secretsmanager:{_ACCOUNT}:secret:owner",
    "DatabaseSecretArn": f"arn:aws:secretsmanager:{_ACCOUNT}:secret:application",
    "KafkaBootstrapServers": "a.example.com:9098,b.example.com:9098",
    "KafkaClusterArn": f"arn:aws:kafka:{_ACCOUNT}:cluster/main/1234",
    "JwtIssuer": "https://id.example.com",
    "AlarmTopicArn": f"arn:aws:sns:{_ACCOUNT}:alarms",
}
_NO_VALUE = object()


class _Loader(yaml.CSafeLoader):
    pass


def _intrinsic(loader, name, node):
    read = {
        yaml.ScalarNode: loader.construct_scalar,
        yaml.SequenceNode: loader.construct_sequence,
        yaml.MappingNode: loader.construct_mapping,
    }[type(node)]
    return {name if name == "Ref" else f"Fn::{name}": read(node)}


_Loader.add_multi_constructor("!", _intrinsic)


@cache
def load(path="template.yaml"):
    return yaml.load((ROOT / path).read_text(), _Loader)


def watched(alarm):
    """The name, namespace and dimensions of an alarm's metric, with or without metric math."""
    stats = [each["MetricStat"] for each in alarm.get("Metrics", []) if "MetricStat" in each]
    return stats[0]["Metric"] if stats else alarm


class Template:
    """A template with its parameters filled in. A resource is referred to by its logical id."""

    def __init__(self, source=None, /, **parameters):
        self._source = source or load()
        declared = self._source["Parameters"]
        self.parameters = {
            name: str({**REQUIRED, **parameters}.get(name, about.get("Default")))
            for name, about in declared.items()
        }
        assert parameters.keys() <= declared.keys()
        self._names = {
            **{name: name for name in self._source["Resources"]},
            **{
                name: value.split(",") if "List" in declared[name]["Type"] else value
                for name, value in self.parameters.items()
            },
            "AWS::StackName": STACK,
            "AWS::Partition": "aws",
            "AWS::Region": "us-east-1",
            "AWS::AccountId": "000000000000",
            "AWS::URLSuffix": "amazonaws.com",
            "AWS::NoValue": _NO_VALUE,
        }

    def resources(self, type_):
        """The properties of each resource of this type that would be created."""
        return {
            name: self.resolve(resource.get("Properties", {}))
            for name, resource in self._source["Resources"].items()
            if resource["Type"] == type_ and self._holds(resource.get("Condition"))
        }

    def outputs(self):
        return {
            name: self.resolve(output["Value"])
            for name, output in self._source["Outputs"].items()
            if self._holds(output.get("Condition"))
        }

    def functions(self):
        """Each function under the name of its folder, with its logical id and whole environment."""
        shared = self.resolve(self._source["Globals"]["Function"]["Environment"]["Variables"])
        found = {}
        for name, function in self.resources("AWS::Serverless::Function").items():
            [handler] = function["ImageConfig"]["Command"]
            ignored = self._source["Resources"][name].get("IgnoreGlobals", [])
            own = function.get("Environment", {}).get("Variables", {})
            variables = own if "Environment" in ignored else shared | own
            more = {"Id": name, "Handler": handler, "Variables": variables}
            found[handler.split(".")[1]] = {**function, **more}
        return found

    def resolve(self, node):
        if isinstance(node, list):
            return [value for value in map(self.resolve, node) if value is not _NO_VALUE]
        if not isinstance(node, dict):
            return node
        match list(node.items()):
            case [("Ref", name)]:
                return self._names[name.removesuffix(".Version")]
            case [("Fn::If", [condition, yes, no])]:
                return self.resolve(yes if self._holds(condition) else no)
            case [(name, arguments)] if name.startswith("Fn::"):
                return self._apply(name.removeprefix("Fn::"), self.resolve(arguments))
        values = {key: self.resolve(value) for key, value in node.items()}
        return {key: value for key, value in values.items() if value is not _NO_VALUE}

    def _holds(self, condition):
        return condition is None or self.resolve(self._source["Conditions"][condition])

    def _apply(self, function, arguments):
        match function, arguments:
            case "Sub", str(text):
                return self._apply("Sub", [text, {}])
            case "Sub", [text, own]:
                names = {**self._names, **own}
                return re.sub(r"\$\{([\w:]+)(\.\w+)?\}", lambda found: names[found[1]], text)
            case "GetAtt", str(attribute):
                return self._names[attribute.split(".")[0]]
            case "Join", [separator, parts]:
                return separator.join(parts)
            case "Split", [separator, text]:
                return text.split(separator)
            case "Select", [index, items]:
                return items[index]
            case "FindInMap", [table, row, column]:
                return self._source["Mappings"][table][row][column]
            case "Equals", [one, other]:
                return one == other
            case "Not", [value]:
                return not value
            case "And", values:
                return all(values)
        raise NotImplementedError(function)
