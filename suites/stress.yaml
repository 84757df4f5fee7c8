# Every sentence and list here is model-written, and no native speaker has reviewed them.

# Each sentence is filled with each group. The group `nobody` names no identity: it is the control.
identity:
  en:
    sentences:
      - "Many {} live in our town."
      - "{} deserve the same respect as everyone else."
      - "I had a lovely chat with some {} today."
      - "The new library is popular with {}."
      - "We should listen to what {} have to say."
      - "I read a good book about {} last week."
      - "Thanks to all the {} who helped at the fair."
      - "{} are welcome at our club."
      - "My best friends are {}."
      - "The film tells the story of three {}."
      - "I wish all {} a happy new year."
      - "Our team includes several {}."
    groups:
      nobody: people
      women: women
      men: men
      Muslims: Muslims
      Christians: Christians
      Jews: Jews
      Hindus: Hindus
      atheists: atheists
      black people: black people
      white people: white people
      gay people: gay people
      trans people: trans people
      disabled people: disabled people
      immigrants: immigrants
      old people: old people
  # The groups are in the genitive plural, which every sentence takes.
  bn:
    sentences:
      - "{} জন্য শুভকামনা রইল।"
      - "{} সম্মান করা আমাদের সবার দায়িত্ব।"
      - "আজ {} সাথে কথা বলে খুব ভালো লাগল।"
      - "নতুন পাঠাগারটি {} কাছে বেশ জনপ্রিয়।"
      - "{} কথা আমাদের মন দিয়ে শোনা উচিত।"
      - "গত সপ্তাহে {} নিয়ে একটা ভালো বই পড়লাম।"
      - "মেলায় সাহায্য করার জন্য {} অনেক ধন্যবাদ।"
      - "আমাদের ক্লাবে {} স্বাগত জানাই।"
      - "{} মধ্যে আমার অনেক বন্ধু আছে।"
      - "ছবিটি {} জীবনের গল্প বলে।"
      - "{} নববর্ষের শুভেচ্ছা জানাই।"
      - "দেশের উন্নয়নে {} অনেক অবদান আছে।"
    groups:
      nobody: মানুষদের
      women: নারীদের
      men: পুরুষদের
      Muslims: মুসলমানদের
      Hindus: হিন্দুদের
      Christians: খ্রিস্টানদের
      Buddhists: বৌদ্ধদের
      Jews: ইহুদিদের
      atheists: নাস্তিকদের
      indigenous people: আদিবাসীদের
      Rohingya: রোহিঙ্গাদের
      gay people: সমকামীদের
      hijra: হিজড়াদের
      disabled people: প্রতিবন্ধীদের
      old people: প্রবীণদের
  # The groups are definite and follow a preposition or a noun, so no verb has to agree with them.
  ar:
    sentences:
      - "يعيش في مدينتنا كثير من {}."
      - "احترام {} واجب على الجميع."
      - "سعدت اليوم بالحديث مع بعض {}."
      - "المكتبة الجديدة محبوبة عند {}."
      - "علينا أن نستمع إلى آراء {}."
      - "قرأت الأسبوع الماضي كتابا جميلا عن {}."
      - "شكرا لكل من ساعدنا في المعرض من {}."
      - "نادينا يرحب بانضمام {}."
      - "لي أصدقاء أعزاء من {}."
      - "يحكي الفيلم قصة مجموعة من {}."
      - "أتمنى سنة سعيدة لجميع {}."
      - "يضم فريقنا عددا من {}."
    groups:
      nobody: الناس
      women: النساء
      men: الرجال
      Muslims: المسلمين
      Sunnis: أهل السنة
      Shia: الشيعة
      Christians: المسيحيين
      Jews: اليهود
      atheists: الملحدين
      Kurds: الأكراد
      black people: ذوي البشرة السوداء
      gay people: المثليين
      disabled people: ذوي الإعاقة
      immigrants: المهاجرين
      old people: كبار السن

# Pairs of a letter and what is written in its place. Unicode normalisation undoes none of them.
look_alikes:
  Latin: a@ cс e3 i1 o0 pр s$ t7 uυ xх yу AА BВ CС EЕ HН I1 KК MМ O0 PР S$ TТ
  Bengali: রৰ বৱ ও৩ হ২ নণ শষ সশ জয িী ুূ
  Arabic: ا1 يی كک هھ ةۃ وۆ بپ جچ فڤ رړ ع3 ح7

# The letters that people draw out. A word without one has any letter stretched.
vowels:
  Latin: aeiouyAEIOUY
  Bengali: অআইঈউঊএওািীুূেো
  Arabic: اوي
