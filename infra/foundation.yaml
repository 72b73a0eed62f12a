AWSTemplateFormatVersion: "2010-09-09"
Description: A network, PostgreSQL behind RDS Proxy, secrets and optionally Kafka, for pin-identity.

# Its outputs are named as the parameters of template.yaml and rotation.yaml that take them.
Parameters:
  VpcCidr:
    Type: String
    Default: 10.42.0.0/16
    AllowedPattern: "([0-9]{1,3}[.]){3}0/(16|17|18|19|20)"
    Description: The network's range, /16 to /20. Choose one that your other networks do not use.
  MultiAz:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: A standby database and a second NAT gateway, to survive the loss of a zone.
  # The default is not `identity`, which RDS may refuse because it is an SQL keyword.
  DatabaseName:
    Type: String
    Default: pin_identity
    AllowedPattern: "[A-Za-z][A-Za-z0-9_]{0,62}"
    Description: >-
      The database to create. CHANGING IT REPLACES THE INSTANCE WITH AN EMPTY ONE. A stack that
      release 0.1 created must be given the name that it has, which is identity.
  DatabaseClass:
    Type: String
    Default: db.t4g.medium
    Description: The database's instance class.
  DeletionProtection:
    Type: String
    Default: "true"
    AllowedValues: ["true", "false"]
    Description: Set it to false before deleting this stack.
  CreateKafka:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: An MSK Serverless cluster, with IAM sign-in. It costs more than all the rest.
  AlarmEmail:
    Type: String
    Default: ""
    Description: An address to subscribe to the alarms.

Conditions:
  IsMultiAz: !Equals [!Ref MultiAz, "true"]
  HasKafka: !Equals [!Ref CreateKafka, "true"]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Resources:
  # ---- Network -----------------------------------------------------------------------------------

  Vpc:
    Type: AWS::EC2::VPC
    Properties:
      CidrBlock: !Ref VpcCidr
      EnableDnsSupport: true
      EnableDnsHostnames: true
      Tags: [{Key: Name, Value: !Ref AWS::StackName}]

  InternetGateway:
    Type: AWS::EC2::InternetGateway

  InternetAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Properties: {VpcId: !Ref Vpc, InternetGatewayId: !Ref InternetGateway}

  PublicRoutes:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Vpc}

  PublicDefaultRoute:
    Type: AWS::EC2::Route
    DependsOn: InternetAttachment
    Properties:
      RouteTableId: !Ref PublicRoutes
      DestinationCidrBlock: 0.0.0.0/0
      GatewayId: !Ref InternetGateway

  PublicSubnetA:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      AvailabilityZone: !Select [0, !GetAZs ""]
      CidrBlock: !Select [0, !Cidr [!Ref VpcCidr, 4, 10]]

  PublicSubnetARoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref PublicSubnetA, RouteTableId: !Ref PublicRoutes}

  NatAddressA:
    Type: AWS::EC2::EIP
    DependsOn: InternetAttachment
    Properties: {Domain: vpc}

  NatA:
    Type: AWS::EC2::NatGateway
    Properties: {SubnetId: !Ref PublicSubnetA, AllocationId: !GetAtt NatAddressA.AllocationId}

  PrivateSubnetA:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      AvailabilityZone: !Select [0, !GetAZs ""]
      CidrBlock: !Select [2, !Cidr [!Ref VpcCidr, 4, 10]]

  PrivateRoutesA:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Vpc}

  PrivateDefaultRouteA:
    Type: AWS::EC2::Route
    Properties:
      RouteTableId: !Ref PrivateRoutesA
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: !Ref NatA

  PrivateSubnetARoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref PrivateSubnetA, RouteTableId: !Ref PrivateRoutesA}

  PublicSubnetB:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      AvailabilityZone: !Select [1, !GetAZs ""]
      CidrBlock: !Select [1, !Cidr [!Ref VpcCidr, 4, 10]]

  PublicSubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref PublicSubnetB, RouteTableId: !Ref PublicRoutes}

  NatAddressB:
    Type: AWS::EC2::EIP
    Condition: IsMultiAz
    DependsOn: InternetAttachment
    Properties: {Domain: vpc}

  NatB:
    Type: AWS::EC2::NatGateway
    Condition: IsMultiAz
    Properties: {SubnetId: !Ref PublicSubnetB, AllocationId: !GetAtt NatAddressB.AllocationId}

  PrivateSubnetB:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      AvailabilityZone: !Select [1, !GetAZs ""]
      CidrBlock: !Select [3, !Cidr [!Ref VpcCidr, 4, 10]]

  PrivateRoutesB:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Vpc}

  PrivateDefaultRouteB:
    Type: AWS::EC2::Route
    Properties:
      RouteTableId: !Ref PrivateRoutesB
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: !If [IsMultiAz, !Ref NatB, !Ref NatA]

  PrivateSubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref PrivateSubnetB, RouteTableId: !Ref PrivateRoutesB}

  # Each group lets all traffic out, as chessboard, the brokers and the mail server may be anywhere.
  FunctionGroup:
    Type: AWS::EC2::SecurityGroup
    Properties: {VpcId: !Ref Vpc, GroupDescription: The functions of pin-identity}

  RotationGroup:
    Type: AWS::EC2::SecurityGroup
    Properties: {VpcId: !Ref Vpc, GroupDescription: The functions that rotate passwords}

  ProxyGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      VpcId: !Ref Vpc
      GroupDescription: RDS Proxy
      SecurityGroupIngress:
        - {Description: Functions, SourceSecurityGroupId: !Ref FunctionGroup, IpProtocol: tcp, FromPort: 5432, ToPort: 5432}

  DatabaseGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      VpcId: !Ref Vpc
      GroupDescription: PostgreSQL
      SecurityGroupIngress:
        - {Description: RDS Proxy, SourceSecurityGroupId: !Ref ProxyGroup, IpProtocol: tcp, FromPort: 5432, ToPort: 5432}
        - {Description: Rotation, SourceSecurityGroupId: !Ref RotationGroup, IpProtocol: tcp, FromPort: 5432, ToPort: 5432}

  # ---- Database ----------------------------------------------------------------------------------

  OwnerSecret:
    Type: AWS::SecretsManager::Secret
    Metadata:
      checkov:
        skip:
          - {id: CKV_AWS_149, comment: "It is read within one account, where the AWS-managed key serves."}
    Properties:
      Description: The database's owner, for migrations
      GenerateSecretString:
        SecretStringTemplate: '{"username": "identity_owner"}'
        GenerateStringKey: password
        PasswordLength: 40
        ExcludePunctuation: true

  # This stack makes only the secret. The service's first migration creates the login from it.
  ApplicationSecret:
    Type: AWS::SecretsManager::Secret
    Metadata:
      checkov:
        skip:
          - {id: CKV_AWS_149, comment: "It is read within one account, where the AWS-managed key serves."}
    Properties:
      Description: The application's database login
      GenerateSecretString:
        SecretStringTemplate: '{"username": "identity_app"}'
        GenerateStringKey: password
        PasswordLength: 40
        ExcludePunctuation: true

  # These write the database's address into the secrets, where rotation looks for it.
  OwnerSecretTarget:
    Type: AWS::SecretsManager::SecretTargetAttachment
    Properties: {SecretId: !Ref OwnerSecret, TargetId: !Ref Database, TargetType: "AWS::RDS::DBInstance"}

  ApplicationSecretTarget:
    Type: AWS::SecretsManager::SecretTargetAttachment
    Properties: {SecretId: !Ref ApplicationSecret, TargetId: !Ref Database, TargetType: "AWS::RDS::DBInstance"}

  DatabaseSubnets:
    Type: AWS::RDS::DBSubnetGroup
    Properties:
      DBSubnetGroupDescription: The private subnets
      SubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB]

  DatabaseParameters:
    Type: AWS::RDS::DBParameterGroup
    Properties:
      Description: TLS only, and no row's data in the log
      Family: postgres17
      Parameters:
        rds.force_ssl: "1"
        log_lock_waits: "1"
        # These two keep an error's detail, and the statement that failed or waited, out of the log.
        # Either may contain a name or an address.
        log_error_verbosity: terse
        log_min_error_statement: panic

  Database:
    Type: AWS::RDS::DBInstance
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Metadata:
      cfn-lint:
        config:
          ignore_checks: [W3691] # cfn-lint reads "17" as a retired minor version. RDS does not.
      checkov:
        skip:
          - {id: CKV_AWS_118, comment: "No alarm needs the metrics of the database's host."}
          - {id: CKV_AWS_161, comment: "The logins are rotated passwords, which work outside RDS too."}
    Properties:
      Engine: postgres
      EngineVersion: "17" # With no minor version, RDS picks the current one and upgrades it.
      DBInstanceClass: !Ref DatabaseClass
      DBName: !Ref DatabaseName
      MasterUsername: identity_owner
      MasterUserPassword: !Sub "{{resolve:secretsmanager:${OwnerSecret}:SecretString:password}}"
      DBParameterGroupName: !Ref DatabaseParameters
      DBSubnetGroupName: !Ref DatabaseSubnets
      VPCSecurityGroups: [!Ref DatabaseGroup]
      PubliclyAccessible: false
      MultiAZ: !Ref MultiAz
      StorageType: gp3
      AllocatedStorage: "20"
      MaxAllocatedStorage: 500
      StorageEncrypted: true
      BackupRetentionPeriod: 14
      DeleteAutomatedBackups: false
      CopyTagsToSnapshot: true
      DeletionProtection: !Ref DeletionProtection
      AutoMinorVersionUpgrade: true
      # Performance Insights keeps the text of statements, and the service's statements contain their
      # values, such as names and addresses. Database Insights has no "off", but in standard mode
      # without Performance Insights it shows only metrics.
      EnablePerformanceInsights: false
      DatabaseInsightsMode: standard

  ProxyRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: rds.amazonaws.com}, Action: "sts:AssumeRole"}
      Policies:
        - PolicyName: logins
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: [!Ref OwnerSecret, !Ref ApplicationSecret]

  Proxy:
    Type: AWS::RDS::DBProxy
    Properties:
      DBProxyName: !Ref AWS::StackName
      EngineFamily: POSTGRESQL
      RoleArn: !GetAtt ProxyRole.Arn
      Auth:
        - {AuthScheme: SECRETS, SecretArn: !Ref OwnerSecretTarget, IAMAuth: DISABLED, ClientPasswordAuthType: POSTGRES_SCRAM_SHA_256}
        - {AuthScheme: SECRETS, SecretArn: !Ref ApplicationSecretTarget, IAMAuth: DISABLED, ClientPasswordAuthType: POSTGRES_SCRAM_SHA_256}
      RequireTLS: true
      DebugLogging: false # It can write statements, with their values, to CloudWatch.
      VpcSubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB]
      VpcSecurityGroupIds: [!Ref ProxyGroup]

  ProxyTarget:
    Type: AWS::RDS::DBProxyTargetGroup
    Properties:
      DBProxyName: !Ref Proxy
      TargetGroupName: default
      DBInstanceIdentifiers: [!Ref Database]
      ConnectionPoolConfigurationInfo:
        MaxConnectionsPercent: 90 # The rest is for rotation and for people.
        ConnectionBorrowTimeout: 5 # The default is 120 s, but API Gateway gives up at 30.

  # ---- Kafka -------------------------------------------------------------------------------------

  KafkaGroup:
    Type: AWS::EC2::SecurityGroup
    Condition: HasKafka
    Properties:
      VpcId: !Ref Vpc
      GroupDescription: Kafka
      SecurityGroupIngress:
        # The whole network may connect, and IAM decides who may do what. That includes the trigger
        # of clean_scopes, which connects from the cluster's own subnets.
        - {Description: This network, CidrIp: !Ref VpcCidr, IpProtocol: tcp, FromPort: 9098, ToPort: 9098}

  Kafka:
    Type: AWS::MSK::ServerlessCluster
    Condition: HasKafka
    Properties:
      ClusterName: !Ref AWS::StackName
      ClientAuthentication: {Sasl: {Iam: {Enabled: true}}}
      VpcConfigs:
        - SubnetIds: [!Ref PrivateSubnetA, !Ref PrivateSubnetB]
          SecurityGroups: [!Ref KafkaGroup]

  # ---- Alarms ------------------------------------------------------------------------------------

  AlarmTopic:
    Type: AWS::SNS::Topic
    Metadata:
      checkov:
        skip:
          - id: CKV_AWS_26
            comment: CloudWatch cannot publish under the AWS-managed key, and an alarm holds no secret.

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

Outputs:
  SubnetIds:
    Value: !Sub ${PrivateSubnetA},${PrivateSubnetB}
  SecurityGroupId:
    Value: !Ref FunctionGroup
  RotationSecurityGroupId:
    Value: !Ref RotationGroup
  DatabaseHost:
    Value: !GetAtt Proxy.Endpoint
  DatabaseName:
    Value: !Ref DatabaseName
  DatabaseOwnerSecretArn:
    Value: !Ref OwnerSecret
  DatabaseSecretArn:
    Value: !Ref ApplicationSecret
  KafkaClusterArn:
    Condition: HasKafka
    Value: !GetAtt Kafka.Arn
  AlarmTopicArn:
    Value: !Ref AlarmTopic
